/** Reads a run from its capture into packages, and records how that ended. */
@NullMarked
package dev.tidemark.engine.execution;

import org.jspecify.annotations.NullMarked;
