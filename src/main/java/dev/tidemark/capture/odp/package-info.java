/** The delta method ODP, which reads the changes that SAP keeps in a queue. */
@NullMarked
package dev.tidemark.capture.odp;

import org.jspecify.annotations.NullMarked;
