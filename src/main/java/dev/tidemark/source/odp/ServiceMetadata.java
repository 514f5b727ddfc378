package dev.tidemark.source.odp;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnSpellings;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Cancellation;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.olingo.odata2.api.edm.Edm;
import org.apache.olingo.odata2.api.edm.EdmAnnotatable;
import org.apache.olingo.odata2.api.edm.EdmAnnotationAttribute;
import org.apache.olingo.odata2.api.edm.EdmEntitySet;
import org.apache.olingo.odata2.api.edm.EdmEntityType;
import org.apache.olingo.odata2.api.edm.EdmException;
import org.apache.olingo.odata2.api.edm.EdmFacets;
import org.apache.olingo.odata2.api.edm.EdmFunctionImport;
import org.apache.olingo.odata2.api.edm.EdmProperty;
import org.apache.olingo.odata2.api.ep.EntityProvider;
import org.apache.olingo.odata2.api.exception.ODataException;
import org.jspecify.annotations.Nullable;

/** Reads a service's {@code $metadata}. */
final class ServiceMetadata {
    private static final String SAP = "http://www.sap.com/Protocols/SAPData";
    private static final int MAX_BYTES = 16 * 1024 * 1024;
    private static final Set<String> PROTOCOL_FIELDS = Set.of(EntitySet.CHANGE_MODE, EntitySet.COUNTER);

    private final String service;
    private final Edm edm;

    private ServiceMetadata(String service, Edm edm) {
        this.service = service;
        this.edm = edm;
    }

    static List<EntitySet> read(Gateway gateway, String service, Cancellation cancellation) {
        byte[] xml;
        try (Gateway.Answer answer = gateway.ask(service, "$metadata", QueryOptions.NONE, cancellation)) {
            xml = answer.readAll(MAX_BYTES);
        }
        try {
            return new ServiceMetadata(service, EntityProvider.readMetadata(new ByteArrayInputStream(xml), false))
                    .sets();
        } catch (ODataException | RuntimeException e) {
            throw gateway.errors().unexpected("for " + service + " is no EDMX 1.0 metadata, perhaps a logon page");
        }
    }

    private List<EntitySet> sets() throws EdmException {
        Map<String, EntitySet> tokenLists = new HashMap<>();
        for (EdmEntitySet set : edm.getEntitySets()) {
            if (listsTokens(set)) {
                tokenLists.put(set.getName(), describe(set, null));
            }
        }
        List<EntitySet> sets = new ArrayList<>();
        for (EdmEntitySet set : edm.getEntitySets()) {
            if (!listsTokens(set)) {
                sets.add(describe(set, helpersOf(set, tokenLists)));
            }
        }
        if (sets.isEmpty()) {
            throw new EdmException(EdmException.COMMON);
        }
        return sets;
    }

    private static boolean listsTokens(EdmEntitySet set) throws EdmException {
        return set.getEntityType().getKeyPropertyNames().equals(List.of("DeltaToken"));
    }

    private EntitySet.@Nullable Helpers helpersOf(EdmEntitySet set, Map<String, EntitySet> tokenLists)
            throws EdmException {
        String name = set.getName();
        if (!"true".equals(annotation(set, "change-tracking")) && !tokenLists.containsKey("DeltaLinksOf" + name)) {
            return null;
        }
        String status = closest("SubscribedTo" + name, functionsReturning("ChangeTrackingDetails"));
        String termination = closest("TerminateDeltasFor" + name, functionsReturning("SubscriptionTerminationDetails"));
        EntitySet tokens = tokenLists.get(closest("DeltaLinksOf" + name, tokenLists.keySet()));
        return status == null || termination == null || tokens == null
                ? null
                : new EntitySet.Helpers(status, termination, tokens);
    }

    private List<String> functionsReturning(String type) throws EdmException {
        List<String> names = new ArrayList<>();
        for (EdmFunctionImport function : edm.getFunctionImports()) {
            if (function.getReturnType() != null
                    && function.getReturnType().getType().getName().equals(type)) {
                names.add(function.getName());
            }
        }
        return names;
    }

    /** SAP shortens long names. This is the one that shares most of both ends with the full name; null for a tie. */
    private static @Nullable String closest(String full, Collection<String> names) {
        if (names.contains(full)) {
            return full;
        }
        int best = names.stream().mapToInt(name -> likeness(full, name)).max().orElse(0);
        List<String> closest =
                names.stream().filter(name -> likeness(full, name) == best).toList();
        return closest.size() == 1 ? closest.get(0) : null;
    }

    private static int likeness(String full, String name) {
        int shorter = Math.min(full.length(), name.length());
        int start = 0;
        while (start < shorter && full.charAt(start) == name.charAt(start)) {
            start++;
        }
        int end = 0;
        while (start + end < shorter && full.charAt(full.length() - 1 - end) == name.charAt(name.length() - 1 - end)) {
            end++;
        }
        return start + end;
    }

    private EntitySet describe(EdmEntitySet set, EntitySet.@Nullable Helpers helpers) throws EdmException {
        EdmEntityType type = set.getEntityType();
        List<Column> columns = new ArrayList<>();
        Map<String, Integer> selectable = new HashMap<>();
        for (String name : type.getPropertyNames()) {
            if (PROTOCOL_FIELDS.contains(name)) {
                continue;
            }
            EdmProperty property = (EdmProperty) type.getProperty(name);
            Column column = ColumnSpellings.odp(columnOf(property));
            columns.add(column);
            if (column.sourceType().equals("Edm.String") && !"false".equals(annotation(property, "filterable"))) {
                Integer length = property.getFacets() == null
                        ? null
                        : property.getFacets().getMaxLength();
                selectable.put(name, Objects.requireNonNullElse(length, Integer.MAX_VALUE));
            }
        }
        List<String> key = type.getKeyPropertyNames().stream()
                .filter(name -> !PROTOCOL_FIELDS.contains(name))
                .toList();
        // BW providers declare every property as key. By such a key, a changed value would be another row.
        boolean identifiesRows = key.size() == 1 || key.size() < columns.size();
        return new EntitySet(service, set.getName(), columns, identifiesRows ? key : List.of(), selectable, helpers);
    }

    /** Every column is nullable, since SAP sends null for an initial date whatever it has declared. */
    private static Column columnOf(EdmProperty property) throws EdmException {
        String edmType =
                property.getType().getNamespace() + "." + property.getType().getName();
        ColumnType type = switch (edmType) {
            case "Edm.Boolean" -> ColumnType.BOOLEAN;
            case "Edm.Byte", "Edm.SByte", "Edm.Int16" -> ColumnType.INT16;
            case "Edm.Int32" -> ColumnType.INT32;
            case "Edm.Int64" -> ColumnType.INT64;
            case "Edm.Decimal" -> ColumnType.DECIMAL;
            case "Edm.Single" -> ColumnType.FLOAT32;
            case "Edm.Double" -> ColumnType.FLOAT64;
            case "Edm.DateTime" ->
                "Date".equals(annotation(property, "display-format")) ? ColumnType.DATE : ColumnType.TIMESTAMP;
            case "Edm.DateTimeOffset" -> ColumnType.TIMESTAMP_TZ;
            case "Edm.Time" -> ColumnType.TIME;
            case "Edm.Binary" -> ColumnType.BINARY;
            default -> ColumnType.TEXT;
        };
        EdmFacets facets = property.getFacets();
        boolean bounded = type == ColumnType.DECIMAL
                && facets != null
                && facets.getPrecision() != null
                && facets.getScale() != null
                && !"true".equals(annotation(property, "variable-scale"));
        return bounded
                ? new Column(property.getName(), type, false, edmType, facets.getPrecision(), facets.getScale(), true)
                : Column.of(property.getName(), type, edmType);
    }

    private static @Nullable String annotation(EdmAnnotatable element, String name) throws EdmException {
        EdmAnnotationAttribute attribute = element.getAnnotations().getAnnotationAttribute(name, SAP);
        return attribute == null ? null : attribute.getText();
    }
}
