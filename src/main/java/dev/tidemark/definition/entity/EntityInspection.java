package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
import dev.tidemark.source.Privilege;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Tells a DBA what an entity needs in its source, and changes nothing. */
@Service
public class EntityInspection {

    private final Entities entities;
    private final Captures captures;

    EntityInspection(Entities entities, Captures captures) {
        this.entities = entities;
        this.captures = captures;
    }

    public List<Privilege> authorization(String name) {
        CapturedEntity captured = entities.captured(entities.get(name));
        return Stream.concat(
                        captured.source().readPrivileges(captured.origin()).stream(),
                        captures.setupOf(captured).authorization(captured).stream())
                .distinct()
                .toList();
    }

    public String script(String name, boolean remove) {
        CapturedEntity captured = entities.captured(entities.get(name));
        String script = captures.setupOf(captured).script(captured, remove);
        return script.isEmpty() ? "-- " + captured.delta().method() + " installs nothing in the source.\n" : script;
    }
}
