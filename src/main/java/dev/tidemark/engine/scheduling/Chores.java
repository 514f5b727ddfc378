package dev.tidemark.engine.scheduling;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one chore for many things, so that one thing's failure does not stop the others. */
public final class Chores {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private Chores() {}

    public static <T> void forEach(String chore, List<T> things, Function<T, Object> name, Consumer<T> work) {
        for (T thing : things) {
            try {
                work.accept(thing);
            } catch (RuntimeException e) {
                Problem problem = Failures.explain(e);
                LOG.warn("Could not {} {}: {} {}", chore, name.apply(thing), problem.code(), problem.detail());
                if (problem.code() == ProblemCode.STATE_UNAVAILABLE) {
                    return;
                }
            }
        }
    }
}
