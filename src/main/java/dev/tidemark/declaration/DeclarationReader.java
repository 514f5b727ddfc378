package dev.tidemark.declaration;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.definition.entity.Definition;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.http.BadBodies;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.masterdata.CharacteristicDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.ConfigurableEnvironment;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Reads the declarations from the settings, with the same fields and checks as the API's bodies. */
final class DeclarationReader {
    /** The shape of a subscription in the settings, where its target stands among its own fields. */
    private record SubscriptionShape(@JsonUnwrapped SettingsRequest settings, TargetDefinition target) {}

    private final SettingsTree settings;
    private final JsonMapper apiMapper;

    DeclarationReader(ConfigurableEnvironment environment, JsonMapper apiMapper) {
        settings = new SettingsTree(environment);
        this.apiMapper = apiMapper;
    }

    /** In the order in which they can be applied. */
    List<Declaration> read() {
        List<Declaration> all = new ArrayList<>();
        readNamed(Declaration.Kind.ENTITY, Definition.class, all);
        readNamed(Declaration.Kind.STAGING_AREA, Declaration.StagingAreaBody.class, all);
        readNamed(Declaration.Kind.CHARACTERISTIC, CharacteristicDefinition.class, all);
        settings.read(
                        Declaration.Kind.SUBSCRIPTION.section(),
                        mapOf(mapOf(ResolvableType.forClass(SubscriptionShape.class))))
                .forEach((entity, subscribers) -> SettingsTree.asMap(subscribers)
                        .forEach((subscriber, fields) -> {
                            String name = entity + "/" + subscriber;
                            Object target = SettingsTree.asMap(fields).remove("target");
                            all.add(declare(Declaration.Kind.SUBSCRIPTION, name, fields, SettingsRequest.class));
                            if (target != null) {
                                all.add(declare(Declaration.Kind.TARGET, name, target, TargetDefinition.class));
                            }
                        }));
        readNamed(Declaration.Kind.REPLICATION, ReplicationDefinition.class, all);
        return all;
    }

    private void readNamed(Declaration.Kind kind, Class<?> type, List<Declaration> all) {
        settings.read(kind.section(), mapOf(ResolvableType.forClass(type)))
                .forEach((name, fields) -> all.add(declare(kind, name, fields, type)));
    }

    private Declaration declare(Declaration.Kind kind, String name, Object fields, Class<?> type) {
        try {
            return new Declaration(kind, name, apiMapper.readValue(Json.write(fields), type));
        } catch (JacksonException e) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    kind.pathOf(name) + ": " + BadBodies.explain(e).detail());
        }
    }

    private static ResolvableType mapOf(ResolvableType value) {
        return ResolvableType.forClassWithGenerics(Map.class, ResolvableType.forClass(String.class), value);
    }
}
