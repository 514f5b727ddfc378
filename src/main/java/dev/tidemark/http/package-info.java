/** What holds for every route: errors, limits, lists and who calls. */
@NullMarked
package dev.tidemark.http;

import org.jspecify.annotations.NullMarked;
