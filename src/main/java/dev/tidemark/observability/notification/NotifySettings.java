package dev.tidemark.observability.notification;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Both values are secrets. They are bound as text, because Spring prints a value that it cannot convert.
 *
 * @param url where events are posted; blank turns them off
 * @param secret the key that signs them
 */
@ConfigurationProperties("tidemark.notify")
record NotifySettings(
        @DefaultValue("") String url, @DefaultValue("") String secret) {
    @Override
    public String toString() {
        return "NotifySettings";
    }
}
