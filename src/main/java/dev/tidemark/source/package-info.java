/** Connections, their catalogue, filters, and what a vendor must provide to read rows. */
@NullMarked
package dev.tidemark.source;

import org.jspecify.annotations.NullMarked;
