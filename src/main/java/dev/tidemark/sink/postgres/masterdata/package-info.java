/** Master data with an active and a modified version, and the change run that activates it. */
@NullMarked
package dev.tidemark.sink.postgres.masterdata;

import org.jspecify.annotations.NullMarked;
