/** What trigger capture is like in every database: its settings, the tables it watches, the names it leaves there. */
@NullMarked
package dev.tidemark.capture.trigger;

import org.jspecify.annotations.NullMarked;
