package dev.tidemark.http;

import java.math.BigDecimal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.jdk.NumberDeserializers;
import tools.jackson.databind.module.SimpleModule;

/** Reads {@code 5.0} and {@code 5e3} as whole numbers, as pandas and Helm write them. Jackson would refuse them, or cut {@code 5.5}. */
final class WholeNumbers<T> extends ValueDeserializer<T> {
    private final Class<T> type;
    private final Function<BigDecimal, T> exact;
    private final ValueDeserializer<?> usual;

    private WholeNumbers(Class<T> type, Function<BigDecimal, T> exact) {
        this.type = type;
        this.exact = exact;
        usual = NumberDeserializers.find(type);
    }

    static SimpleModule module() {
        return new SimpleModule(WholeNumbers.class.getName())
                .addDeserializer(Integer.class, new WholeNumbers<>(Integer.class, BigDecimal::intValueExact))
                .addDeserializer(int.class, new WholeNumbers<>(int.class, BigDecimal::intValueExact))
                .addDeserializer(Long.class, new WholeNumbers<>(Long.class, BigDecimal::longValueExact))
                .addDeserializer(long.class, new WholeNumbers<>(long.class, BigDecimal::longValueExact));
    }

    @Override
    @SuppressWarnings("unchecked") // Jackson's own deserializer for this type gives this type.
    public T deserialize(JsonParser parser, DeserializationContext context) {
        if (!parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return (T) usual.deserialize(parser, context);
        }
        try {
            return exact.apply(parser.getDecimalValue());
        } catch (ArithmeticException e) {
            return context.reportInputMismatch(type, "Not a whole number");
        }
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context) {
        return usual.getNullValue(context);
    }
}
