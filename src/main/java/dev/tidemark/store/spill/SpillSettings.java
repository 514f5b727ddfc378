package dev.tidemark.store.spill;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * @param keys base64 keys of 32 bytes, by id
 * @param activeKey the id of the key that encrypts new packages; none stores them plain
 */
@ConfigurationProperties("tidemark.spill")
record SpillSettings(
        @DefaultValue("100GB") DataSize quota,
        @DefaultValue Map<String, String> keys,
        @Nullable String activeKey) {

    @Override
    public String toString() {
        return "SpillSettings[quota=" + quota + ", keys=" + keys.keySet() + ", activeKey=" + activeKey + "]";
    }
}
