/** What a database must add to reading for pointers to work. */
@NullMarked
package dev.tidemark.capture.pointer.dialect;

import org.jspecify.annotations.NullMarked;
