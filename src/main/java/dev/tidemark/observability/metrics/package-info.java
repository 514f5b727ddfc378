/** The tidemark_* metrics: counters of this instance's runs, and gauges of the shared state. */
@NullMarked
package dev.tidemark.observability.metrics;

import org.jspecify.annotations.NullMarked;
