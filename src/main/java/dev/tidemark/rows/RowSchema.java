package dev.tidemark.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shape of one run's rows. A line holds the operation field, then the columns in this order (only the key for a
 * delete), then the change time field if there is one.
 *
 * @param vendor whose spelling each column's {@code sourceType} uses: postgresql, mysql, mariadb or odp
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RowSchema(
        String vendor,
        List<Column> columns,
        List<String> key,
        String operationField,
        @Nullable String changeTimeField) {}
