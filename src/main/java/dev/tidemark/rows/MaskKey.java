package dev.tidemark.rows;

import java.util.Map;

/** Holds the key of HASH masks, for those who must mask values before a run reads them. */
public interface MaskKey {
    Masking masking(Map<String, Mask> masks);
}
