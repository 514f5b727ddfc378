/** The standard dialect and the makers' dialects, on the engines that need no licence. */
@NullMarked
package dev.tidemark.source.standard;

import org.jspecify.annotations.NullMarked;
