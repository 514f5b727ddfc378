package dev.tidemark.definition.subscription;

import dev.tidemark.problem.ProblemCode;
import java.time.Instant;

/** Why a subscription's most recent failed run failed. */
public record LastFailure(long run, Instant at, ProblemCode code, String detail) {}
