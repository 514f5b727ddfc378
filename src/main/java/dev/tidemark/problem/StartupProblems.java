package dev.tidemark.problem;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a problem that stops the start as its one sentence, not as a chain of beans and stack traces. */
class StartupProblems extends AbstractFailureAnalyzer<Problem> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, Problem problem) {
        return new FailureAnalysis(problem.detail(), null, problem);
    }
}
