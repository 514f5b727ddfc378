package dev.tidemark.api.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.mock.env.MockEnvironment;

class StartupChecksTest {
    private static final String KEY = "KEYS.a.secret=hush KEYS.a.role=consumer";

    @Test
    void withoutKeysEveryPortIsOnLoopback() {
        Environment environment = check("management.server.port=9001");

        assertThat(environment.getProperty("server.address")).isEqualTo("127.0.0.1");
        assertThat(environment.getProperty("management.server.address")).isEqualTo("127.0.0.1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "127.0.0.2", "::1"})
    void anyLoopbackAddressMayBeChosen(String address) {
        assertThat(check("server.address=" + address).getProperty("server.address"))
                .isEqualTo(address);
    }

    @ParameterizedTest
    @ValueSource(strings = {KEY, "JWT.issuer-uri=https://login.example JWT.audiences[0]=tidemark"})
    void withKeysOrAnIssuerTheAddressIsLeftAlone(String settings) {
        assertThat(check(settings).getProperty("server.address")).isNull();
        assertThat(StartupChecks.isKeyless(check(settings + " server.address=0.0.0.0")))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server.address=0.0.0.0                                         | server.address is not a loopback address
            server.address=:: JWT.issuer-uri=                              | server.address is not a loopback address
            management.server.port=9001 management.server.address=0.0.0.0  | management.server.address is not
            KEYS.a.role=ADMIN                                              | keys.a.secret is empty
            KEYS.a.role=ADMIN KEYS.a.secret=                               | keys.a.secret is empty
            KEYS.a.role=ADMIN KEYS.a.secret=${UNSET_VARIABLE}              | a variable that is not set
            KEYS.a=hush                                                    | keys.a takes no value
            KEYS.a.secret=hush                                             | keys.a.role is missing
            KEYS.a.secret=hush KEYS.a.role=VIEWER KEYS.a.entities=orders   | is not confined by them
            KEYS.a.secret=hush KEYS.a.role=CONSUMER KEYS.a.entity=hush     | keys.a.entity is no setting
            KEYS.a.secret=hush KEYS.a.role=ADMIN KEYS.b.secret=hush KEYS.b.role=VIEWER | have the same secret
            JWT.issuer-uri=https://login.example                           | no audience
            JWT.jwk-set-uri=https://login.example/keys                     | no issuer
            """)
    void settingsThatLetInTooMuchStopTheStart(String settings, String cause) {
        assertThatThrownBy(() -> check(settings))
                .isInstanceOf(UnsafeSettings.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hush");
    }

    private static Environment check(String settings) {
        MockEnvironment environment = new MockEnvironment();
        for (String setting : settings.split(" ")) {
            String[] parts = setting.replace("KEYS.", "tidemark.security.keys.")
                    .replace("JWT.", SecuritySettings.JWT + ".")
                    .split("=", 2);
            environment.setProperty(parts[0], parts[1]);
        }
        new StartupChecks(environment).postProcessBeanFactory(new DefaultListableBeanFactory());
        return environment;
    }
}
