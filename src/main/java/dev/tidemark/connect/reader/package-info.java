/** Reads a subscription's runs into batches of records, and confirms each run once Kafka holds it. */
@NullMarked
package dev.tidemark.connect.reader;

import org.jspecify.annotations.NullMarked;
