/** Measures the packaged service over HTTP, beside the tools that it is compared with. */
package dev.tidemark.benchmark;
