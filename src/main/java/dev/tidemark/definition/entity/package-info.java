/** What can be extracted: definitions and their validation. */
@NullMarked
package dev.tidemark.definition.entity;

import org.jspecify.annotations.NullMarked;
