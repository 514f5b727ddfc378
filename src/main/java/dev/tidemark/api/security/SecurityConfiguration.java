package dev.tidemark.api.security;

import dev.tidemark.http.ProblemWriter;
import dev.tidemark.observability.monitor.ProblemPage;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.WebSecurityCustomizer;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.JwtTypeValidator;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.www.BasicAuthenticationFilter;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter.ReferrerPolicy;

/** The filter chain: caller, audit, origin, then the rules. It keeps no session and sets no cookie. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    /** Swagger UI needs the inline styles and the data: images. */
    private static final String CONTENT_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline';"
            + " img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    @Bean
    static StartupChecks securityStartupChecks(ConfigurableEnvironment environment) {
        return new StartupChecks(environment);
    }

    @Bean
    SecurityFilterChain securityFilterChain(
            HttpSecurity http,
            SecuritySettings settings,
            Environment environment,
            ObjectProvider<JwtDecoder> decoders,
            ProblemPage problemPage) {
        boolean keyless = StartupChecks.isKeyless(environment);
        JwtDecoder decoder = decoders.getIfAvailable();
        Credentials credentials = new Credentials(
                new ApiKeys(settings.keys()), decoder == null ? null : new OidcTokens(decoder, settings.oidc()));
        AccessRules rules = new AccessRules(settings.publicMetrics());

        return http.csrf(AbstractHttpConfigurer::disable)
                .addFilterAt(
                        new CallerFilter(keyless ? request -> AuthenticatedCaller.LOCAL : credentials::identify),
                        BasicAuthenticationFilter.class)
                .addFilterAfter(new AuditFilter(rules), CallerFilter.class)
                .addFilterAfter(new OriginFilter(keyless), AuditFilter.class)
                .authorizeHttpRequests(requests -> requests
                        // These continue a request that has been judged.
                        .requestMatchers(request -> request.getDispatcherType() != DispatcherType.REQUEST)
                        .permitAll()
                        .requestMatchers(rules::isPublic)
                        .permitAll()
                        .anyRequest()
                        .access((caller, context) -> decide(rules, caller.get(), context.getRequest())))
                .exceptionHandling(refusals -> refusals.authenticationEntryPoint(
                                (request, response, e) -> CallerFilter.challenge(problemPage, request, response))
                        .accessDeniedHandler((request, response, e) -> problemPage.refuse(
                                ProblemCode.FORBIDDEN.because(String.valueOf(e.getMessage())), request, response)))
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(CONTENT_POLICY))
                        .referrerPolicy(referrer -> referrer.policy(ReferrerPolicy.SAME_ORIGIN)))
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                .requestCache(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .build();
    }

    private static AuthorizationDecision decide(
            AccessRules rules, @Nullable Authentication caller, HttpServletRequest request) {
        if (caller == null || !(caller.getPrincipal() instanceof AuthenticatedCaller identity)) {
            return new AuthorizationDecision(false);
        }
        rules.objection(identity, request).ifPresent(reason -> {
            throw new AccessDeniedException(reason);
        });
        return new AuthorizationDecision(true);
    }

    /** Spring's default refuses the type that RFC 9068 gives to access tokens. */
    @Bean
    JwtTypeValidator tokenTypes() {
        JwtTypeValidator types = new JwtTypeValidator("JWT", "at+jwt", "application/at+jwt");
        types.setAllowEmpty(true);
        return types;
    }

    /** Spring's default accepts a token without an expiry, for ever. */
    @Bean
    JwtTimestampValidator tokenLifetime() {
        JwtTimestampValidator lifetime = new JwtTimestampValidator();
        lifetime.setAllowEmptyExpiryClaim(false);
        return lifetime;
    }

    /** Paths that could mean one thing to the rules and another to a controller are refused, as a problem. */
    @Bean
    WebSecurityCustomizer pathFirewall() {
        StrictHttpFirewall firewall = new StrictHttpFirewall();
        // These two are checked only when a controller reads them, where a refusal would turn into a 500.
        firewall.setAllowedHeaderValues(value -> true);
        firewall.setAllowedParameterNames(name -> true);
        return web -> web.httpFirewall(firewall)
                .requestRejectedHandler((request, response, e) -> ProblemWriter.write(
                        ProblemCode.INVALID_REQUEST.because("The method is unknown, or the path holds an empty or"
                                + " '..' segment, a ';', a '\\', or an encoded '/', '.', '%' or control character."),
                        request,
                        response));
    }

    @Bean
    OpenApiCustomizer authorizeButton() {
        SecurityScheme bearer = new SecurityScheme()
                .type(SecurityScheme.Type.HTTP)
                .scheme("bearer")
                .description("An API key's secret, or an OIDC token. A service without keys needs neither.");
        return api ->
                api.schemaRequirement("bearer", bearer).addSecurityItem(new SecurityRequirement().addList("bearer"));
    }
}
