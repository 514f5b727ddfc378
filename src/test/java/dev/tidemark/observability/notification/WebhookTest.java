package dev.tidemark.observability.notification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.observability.notification.SubscriptionEvent.EventType;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookTest {
    @Test
    void theSignatureIsThatOfTheStandardWebhooksExample() {
        Webhook webhook =
                new Webhook(new NotifySettings("http://127.0.0.1", "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw\n"));

        assertThat(webhook.signature(
                        "msg_p5jXN8AQM9LWM0D4loKWxJek", Instant.ofEpochSecond(1614265330), "{\"test\": 2432232314}"))
                .isEqualTo("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    @Test
    void slackGetsEscapedTextAndATeamsWorkflowACard() throws InterruptedException {
        var event = new SubscriptionEvent(
                EventType.FAILED, null, "orders", "dwh", Instant.EPOCH, 1L, null, "No <!channel> & co.");
        try (WebhookReceiver receiver = new WebhookReceiver()) {
            String teams = receiver.url() + "/workflows/1/triggers/manual/paths/invoke?sig=x";
            new Webhook(new NotifySettings(receiver.url().replace("//", "//me:p%40ss@"), ""))
                    .post("1", event, Instant.EPOCH);
            new Webhook(new NotifySettings(teams, "")).post("1", event, Instant.EPOCH);

            assertThat(receiver.about("orders"))
                    .satisfiesExactly(
                            plain -> {
                                assertThat(plain.json().path("text").asString())
                                        .isEqualTo("Tidemark: orders/dwh has failed. No &lt;!channel&gt; &amp; co.");
                                assertThat(plain.json().has("attachments")).isFalse();
                                assertThat(plain.headers().getFirst("Authorization"))
                                        .isEqualTo("Basic bWU6cEBzcw==");
                            },
                            card -> assertThat(card.json()
                                            .at("/attachments/0/content/body/0/inlines/0/text")
                                            .asString())
                                    .endsWith("No <!channel> & co."));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1/hook-token", "ftp://127.0.0.1/hook-token", "http://127.0.0.1/a hook-token"})
    void aBadUrlIsRefusedWithoutBeingShown(String url) {
        assertThatThrownBy(() -> new Webhook(new NotifySettings(url, "")))
                .hasMessageContaining("tidemark.notify.url")
                .hasMessageNotContaining("hook-token")
                .hasNoCause();
    }
}
