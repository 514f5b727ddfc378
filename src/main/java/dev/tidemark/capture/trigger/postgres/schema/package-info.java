/** What is installed in a source: the change logs, their triggers and functions, and the DDL that makes them. */
@NullMarked
package dev.tidemark.capture.trigger.postgres.schema;

import org.jspecify.annotations.NullMarked;
