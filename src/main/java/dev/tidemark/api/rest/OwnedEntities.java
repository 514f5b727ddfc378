package dev.tidemark.api.rest;

import dev.tidemark.http.Caller;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.TablePlanner;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.Replication;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Keeps the routes for single tables away from the entities and subscriptions that replications own. */
@Component
class OwnedEntities implements HandlerInterceptor, WebMvcConfigurer {

    private final ReplicatedTables tables;

    OwnedEntities(ReplicatedTables tables) {
        this.tables = tables;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this)
                .addPathPatterns("/api/v1/entities/**", "/api/v1/subscriptions/**", "/api/v1/targets");
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE) instanceof Map<?, ?> names
                && names.get("entity") instanceof String entity) {
            tables.ownerOf(entity).ifPresent(owner -> {
                throw ProblemCode.CONFLICT.because("The entity '" + entity + "' is a table of the replication '" + owner
                        + "'. Use " + Replication.path(owner) + ".");
            });
        }
        if (request.getAttribute(Caller.ATTRIBUTE) instanceof Caller caller) {
            Supplier<Set<String>> owned = SingletonSupplier.of(tables::ownedEntities);
            request.setAttribute(
                    Caller.ATTRIBUTE,
                    new Caller(
                            caller.name(),
                            caller.subscribers(),
                            caller.entities()
                                    .and(name -> !TablePlanner.mayBeOwned(name)
                                            || !owned.get().contains(name)),
                            caller.replications()));
        }
        return true;
    }
}
