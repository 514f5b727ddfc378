package dev.tidemark.definition.entity;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Lineage;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Entity
@Table(name = "entity")
class EntityRecord {
    @Id
    private String name;

    private String definitionJson;
    private String columnsJson;
    private String warningsJson;
    private @Nullable String maskBindingJson;
    private Instant createdAt;
    private Instant updatedAt;

    protected EntityRecord() {}

    EntityRecord(String name, DefinitionCheck.Result checked, Instant now) {
        this.name = name;
        definitionJson = Json.write(checked.definition());
        columnsJson = Json.write(checked.columns());
        warningsJson = Json.write(checked.warnings());
        maskBindingJson = Json.write(checked.binding());
        createdAt = now;
        updatedAt = now;
    }

    void redefine(DefinitionCheck.Result checked, Instant now) {
        store(checked.definition(), checked.binding(), now);
        columnsJson = Json.write(checked.columns());
        warningsJson = Json.write(checked.warnings());
    }

    /** Takes up a change of the source. Where a mask has moved, the definition and the columns show that. */
    void follow(MaskBinding binding, List<Column> columns, Instant now) {
        Definition definition = view().definition();
        if (!binding.presentMasks().equals(definition.masks())) {
            columnsJson = Json.write(columns);
        }
        store(definition.withMasks(binding.presentMasks()), binding, now);
    }

    MaskBinding binding() {
        if (maskBindingJson != null) {
            return Json.read(maskBindingJson, MaskBinding.class);
        }
        DefinedEntity entity = view();
        return MaskBinding.of(
                Lineage.ofNames(entity.columns()), entity.definition().masks());
    }

    private void store(Definition definition, MaskBinding binding, Instant now) {
        String json = Json.write(definition);
        if (!json.equals(definitionJson)) {
            definitionJson = json;
            updatedAt = now;
        }
        maskBindingJson = Json.write(binding);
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
