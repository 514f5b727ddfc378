/** What makes the service start sooner and hold less memory, on a JVM that was given no options. */
@NullMarked
package dev.tidemark.startup;

import org.jspecify.annotations.NullMarked;
