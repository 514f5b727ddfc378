package dev.tidemark.declaration;

import dev.tidemark.engine.scheduling.Chores;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/**
 * Brings the service in line with its declarations before it is ready. A mistake stops the start, so that a rollout
 * stops with it. A source or target that is down does not: what waits for it is tried again.
 */
@Component
class Declarations implements ApplicationRunner, DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(Declarations.class);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    private final List<Declaration> declared;
    private final DeclaredResources resources;
    private final DeclarationStore store;
    private final ScheduledExecutorService retries =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("declarations-"));

    Declarations(
            ConfigurableEnvironment environment,
            JsonMapper apiMapper,
            DeclaredResources resources,
            DeclarationStore store) {
        declared = new DeclarationReader(environment, apiMapper).read();
        this.resources = resources;
        this.store = store;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        store.exclusively(() -> {
            Map<String, DeclarationStore.Applied> before = applied();
            List<Declaration> waiting = apply(declared, before);
            declared.forEach(declaration -> before.remove(declaration.path()));
            before.values().stream().filter(applied -> !applied.gone()).forEach(this::pause);
            retryLater(waiting, applied());
        });
    }

    @Override
    public void destroy() {
        retries.shutdownNow();
    }

    /** Returns the declarations that must wait for a database, or for another that waits. */
    private List<Declaration> apply(List<Declaration> declarations, Map<String, DeclarationStore.Applied> before) {
        List<Declaration> waiting = new ArrayList<>();
        for (Declaration declaration : declarations) {
            try {
                apply(declaration, before.get(declaration.path()));
            } catch (RuntimeException e) {
                Problem problem = Failures.explain(e);
                if (!problem.code().retryable() && (waiting.isEmpty() || problem.code() != ProblemCode.NOT_FOUND)) {
                    throw problem.code().because(declaration.path() + ": " + problem.detail());
                }
                LOG.warn("{} waits: {}", declaration.path(), problem.detail());
                waiting.add(declaration);
            }
        }
        return waiting;
    }

    /** A PUT is an admin's word, which may lift a mask or take a table over. So an unchanged declaration makes none. */
    private void apply(Declaration declaration, DeclarationStore.@Nullable Applied before) {
        String body = Json.write(declaration.body());
        if (before == null
                || !before.bodyJson().equals(body)
                || !resources.exists(declaration.kind(), declaration.name())) {
            resources.put(declaration);
            LOG.info("Applied {}", declaration.path());
        }
        if (before != null && before.gone()) {
            resources.pause(declaration.kind(), declaration.name(), false);
        }
        store.save(new DeclarationStore.Applied(declaration.kind(), declaration.name(), body, false));
    }

    private void pause(DeclarationStore.Applied gone) {
        String path = gone.kind().pathOf(gone.name());
        Chores.forEach("pause", List.of(gone), any -> path, any -> {
            if (resources.exists(gone.kind(), gone.name())) {
                resources.pause(gone.kind(), gone.name(), true);
                LOG.warn("{} is no longer declared. It starts no run by itself, and stays until it is deleted.", path);
            }
            store.save(new DeclarationStore.Applied(gone.kind(), gone.name(), gone.bodyJson(), true));
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // retry() lets nothing escape
    private void retryLater(List<Declaration> waiting, Map<String, DeclarationStore.Applied> seen) {
        if (!waiting.isEmpty() && !retries.isShutdown()) {
            retries.schedule(() -> retry(waiting, seen), RETRY_AFTER.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /** What another instance has applied meanwhile may be newer than ours, and is left alone. */
    private void retry(List<Declaration> waiting, Map<String, DeclarationStore.Applied> seen) {
        try {
            store.exclusively(() -> {
                Map<String, DeclarationStore.Applied> now = applied();
                List<Declaration> stillOurs = waiting.stream()
                        .filter(declaration ->
                                Objects.equals(seen.get(declaration.path()), now.get(declaration.path())))
                        .toList();
                retryLater(apply(stillOurs, now), seen);
            });
        } catch (RuntimeException e) {
            LOG.error("A declaration cannot be applied: {}", Failures.explain(e).detail());
            retryLater(waiting, seen);
        }
    }

    private Map<String, DeclarationStore.Applied> applied() {
        Map<String, DeclarationStore.Applied> byPath = new TreeMap<>();
        store.all().forEach(applied -> byPath.put(applied.kind().pathOf(applied.name()), applied));
        return byPath;
    }
}
