/** Trigger capture in PostgreSQL: triggers log changed keys, and two snapshots bound a delta. See docs/dba.md. */
@NullMarked
package dev.tidemark.capture.trigger.postgres;

import org.jspecify.annotations.NullMarked;
