package dev.tidemark.observability.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

@Tag("slow")
class SwaggerPageIT extends ServiceTest {

    @Test
    void aPhoneShowsTheFirstOfManyRowsAndSavesAllAsTheyWereSent(@TempDir Path downloads) {
        db.execute("CREATE TABLE many AS SELECT n AS id, 'Größe ' || n AS name FROM generate_series(1, 20000) n");
        String entity = unique("many");
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"many","key":["id"],"delta":{"method":"COMPARE"}}""", connection).expect(201);
        String delta = "/subscriptions/" + entity + "/nightly/delta";
        Response rows = api.post(delta).expect(200);

        try (Chromium browser = Chromium.start()) {
            browser.driver().manage().timeouts().implicitlyWait(Duration.ofMinutes(1));
            browser.driver()
                    .executeCdpCommand(
                            "Browser.setDownloadBehavior",
                            Map.of("behavior", "allow", "downloadPath", downloads.toString()));
            browser.resize(390, 800);
            browser.driver().get(api.origin() + "/swagger-ui/index.html#/Rows/readDelta");
            browser.find("tr[data-param-name=entity] input").sendKeys(Keys.chord(Keys.CONTROL, "a"), entity);
            // The field hands its text on only after a pause in the typing.
            await().until(() -> String.valueOf(browser.driver()
                            .executeScript(
                                    "return JSON.stringify(ui.specSelectors.parameterValues(arguments[0]))",
                                    List.of("/api/v1/subscriptions/{entity}/{subscriber}/delta", "post")))
                    .contains(entity));

            assertThat(save(browser, downloads, "run-" + rows.run() + ".ndjson"))
                    .hasBinaryContent(rows.bytes());
            assertThat(browser.text(".rows pre").lines().count()).isBetween(10L, 1000L);

            browser.find("tr[data-param-name=format] option[value=EXCEL]").click();
            assertThat(save(browser, downloads, entity + "-" + rows.run() + ".csv"))
                    .hasBinaryContent(api.post(delta + "?format=excel").bytes());

            assertThat(browser.driver().getTitle()).isEqualTo("Tidemark API");
            assertThat(browser.find("meta[name=viewport]").getDomAttribute("content"))
                    .contains("device-width");
            assertThat((Long) browser.driver().executeScript("return document.documentElement.scrollWidth"))
                    .isLessThanOrEqualTo(390);
            assertThat(browser.driver().findElements(By.cssSelector(".info .description a")))
                    .extracting(link -> link.getDomProperty("href"))
                    .containsExactly(api.origin() + "/", api.origin() + "/manual/README.md");
            assertThat(browser.errors()).isEmpty();
        }
    }

    private static Path save(Chromium browser, Path downloads, String name) {
        browser.find("button.execute").sendKeys(Keys.ENTER);
        browser.find(".rows a[href][download='" + name + "']").sendKeys(Keys.ENTER);
        Path file = downloads.resolve(name);
        await().until(() -> file.toFile().length() > 0);
        return file;
    }
}
