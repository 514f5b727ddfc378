package dev.tidemark.format;

import dev.tidemark.rows.JsonBuffer;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * The pages of one column in a row group. Values are only appended to a buffer; the statistics and the dictionary are
 * worked out for a whole page at once, which is several times faster than the library's writer of single values.
 */
final class ParquetPages {
    private final ColumnDescriptor column;
    private final PrimitiveType type;
    private final ParquetProperties properties;
    private final PageWriter pages;
    private final PagesAhead compressor;
    private final int width;
    private final ParquetDictionary dictionary;
    private final ValuesWriter repetitions;
    private final ValuesWriter definitions;
    private final JsonBuffer plain = new JsonBuffer(0);
    private int rows;
    private int entries;
    private int values;

    ParquetPages(ColumnDescriptor column, ParquetProperties properties, PageWriter pages, PagesAhead compressor) {
        this.column = column;
        this.type = column.getPrimitiveType();
        this.properties = properties;
        this.pages = pages;
        this.compressor = compressor;
        width = widthOf(type.getPrimitiveTypeName());
        dictionary = new ParquetDictionary(width, properties.getDictionaryPageSizeThreshold());
        repetitions = properties.newRepetitionLevelWriter(column);
        definitions = properties.newDefinitionLevelWriter(column);
    }

    /** The bytes that a value takes in {@link #plain}. The only fixed arrays are wide decimals. */
    static int widthOf(PrimitiveTypeName physical) {
        return switch (physical) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case FIXED_LEN_BYTE_ARRAY -> 2 * Long.BYTES;
            default -> ParquetDictionary.VARIABLE;
        };
    }

    /** Takes the values in Parquet's PLAIN encoding, but a boolean as a whole byte. Each needs a call of {@link #add}. */
    JsonBuffer plain() {
        return plain;
    }

    /** Counts a value, a NULL or an empty list. */
    void add(int repetition, int definition) {
        if (column.getMaxRepetitionLevel() > 0) {
            repetitions.writeInteger(repetition);
        }
        definitions.writeInteger(definition);
        entries++;
        if (definition == column.getMaxDefinitionLevel()) {
            values++;
        }
    }

    void endRow() throws IOException {
        if (++rows == properties.getPageRowCountLimit() || plain.size() >= properties.getPageSizeThreshold()) {
            writePage();
        }
    }

    void finish() throws IOException {
        if (rows > 0) {
            writePage();
        }
        // The library keeps a dictionary apart, so it may overtake the pages.
        dictionary.writeTo(pages);
    }

    private void writePage() throws IOException {
        boolean booleans = type.getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN;
        BytesInput numbers = booleans ? null : dictionary.encode(plain.array(), plain.size(), values);
        BytesInput data = booleans ? bits() : BytesInput.from(plain.array(), 0, plain.size());
        int pageEntries = entries;
        int pageRows = rows;
        Statistics<?> statistics = properties.getStatisticsEnabled(column) ? statistics() : Statistics.noopStats(type);
        compressor.add(
                BytesInput.concat(repetitions.getBytes(), definitions.getBytes(), numbers == null ? data : numbers),
                page -> pages.writePage(
                        page,
                        pageEntries,
                        pageRows,
                        statistics,
                        SizeStatistics.noopBuilder(type, column.getMaxRepetitionLevel(), column.getMaxDefinitionLevel())
                                .build(),
                        GeospatialStatistics.noopBuilder().build(),
                        repetitions.getEncoding(),
                        definitions.getEncoding(),
                        numbers == null ? Encoding.PLAIN : ParquetDictionary.ENCODING));
        repetitions.reset();
        definitions.reset();
        plain.truncate(0);
        rows = 0;
        entries = 0;
        values = 0;
    }

    private BytesInput bits() {
        byte[] bits = new byte[(values + Byte.SIZE - 1) / Byte.SIZE];
        for (int value = 0; value < values; value++) {
            bits[value / Byte.SIZE] |= (byte) (plain.array()[value] << (value % Byte.SIZE));
        }
        return BytesInput.from(bits);
    }

    private Statistics<?> statistics() {
        Statistics<?> statistics = Statistics.createStats(type);
        statistics.incrementNumNulls(entries - values);
        byte[] bytes = plain.array();
        for (int at = 0; at < plain.size(); at += width) {
            switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> statistics.updateStats(bytes[at] != 0);
                case INT32 -> statistics.updateStats(Words.intAt(bytes, at));
                case INT64 -> statistics.updateStats(Words.at(bytes, at));
                case FIXED_LEN_BYTE_ARRAY -> statistics.updateStats(Binary.fromReusedByteArray(bytes, at, width));
                default -> throw new IllegalStateException("No statistics are kept of " + type);
            }
        }
        return statistics;
    }
}
