/** The identity that all instances on one state database share. */
@NullMarked
package dev.tidemark.definition.installation;

import org.jspecify.annotations.NullMarked;
