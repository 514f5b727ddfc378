package dev.tidemark.problem;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An error that a caller can act on. It never has a cause: drivers quote row data in their messages, and a cause would
 * carry that into a log.
 */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ProblemCode code;
    private final String detail;
    private final transient Map<String, Object> fields;

    Problem(ProblemCode code, String detail, Map<String, Object> fields) {
        super(detail);
        this.code = code;
        this.detail = detail;
        this.fields = fields;
    }

    /** The same problem with one more field for programs, such as the number of the run in the way. */
    public Problem with(String name, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(name, value);
        return new Problem(code, detail, more);
    }

    public ProblemCode code() {
        return code;
    }

    public String detail() {
        return detail;
    }

    public Map<String, Object> fields() {
        return fields;
    }
}
