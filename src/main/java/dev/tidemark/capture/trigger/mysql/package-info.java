/** TRIGGER on MySQL and MariaDB: committed log rows are numbered in batches, and a position is a batch. */
@NullMarked
package dev.tidemark.capture.trigger.mysql;

import org.jspecify.annotations.NullMarked;
