/** The ODP source against a stand-in Gateway. */
@NullMarked
package dev.tidemark.source.odp;

import org.jspecify.annotations.NullMarked;
