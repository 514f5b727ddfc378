package dev.tidemark.definition.entity;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;

@Entity
@Table(name = "entity")
class EntityRecord {
    @Id
    private String name;

    private String definitionJson;
    private String columnsJson;
    private String warningsJson;
    private Instant createdAt;
    private Instant updatedAt;

    protected EntityRecord() {}

    EntityRecord(String name, DefinitionCheck.Result checked, Instant now) {
        this.name = name;
        definitionJson = Json.write(checked.definition());
        columnsJson = Json.write(checked.columns());
        warningsJson = Json.write(checked.warnings());
        createdAt = now;
        updatedAt = now;
    }

    void redefine(DefinitionCheck.Result checked, Instant now) {
        String definition = Json.write(checked.definition());
        if (!definition.equals(definitionJson)) {
            definitionJson = definition;
            updatedAt = now;
        }
        columnsJson = Json.write(checked.columns());
        warningsJson = Json.write(checked.warnings());
    }

    DefinedEntity view() {
        return new DefinedEntity(
                name,
                Json.read(definitionJson, Definition.class),
                Json.readList(columnsJson, Column.class),
                Json.readList(warningsJson, String.class),
                createdAt,
                updatedAt);
    }
}
