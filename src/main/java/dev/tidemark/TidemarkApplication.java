package dev.tidemark;

import dev.tidemark.startup.HibernateRehearsal;
import dev.tidemark.startup.JvmTuning;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.boot.data.autoconfigure.web.DataWebAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.annotation.Bean;

// Libraries bring these along. Nothing here uses them, and they slow the start.
@SpringBootApplication(
        proxyBeanMethods = false,
        exclude = {
            AopAutoConfiguration.class,
            DataSourceInitializationAutoConfiguration.class,
            DataWebAutoConfiguration.class,
            JtaAutoConfiguration.class,
            TaskSchedulingAutoConfiguration.class,
            ValidationAutoConfiguration.class
        })
@ConfigurationPropertiesScan
public class TidemarkApplication {

    public static void main(String[] args) {
        JvmTuning.beforeStart();
        SpringApplication application = new SpringApplication(TidemarkApplication.class);
        application.addInitializers(new HibernateRehearsal());
        application.run(args);
        JvmTuning.afterStart();
    }

    /** PostgreSQL keeps microseconds, so a time reads the same before and after it is stored. */
    @Bean
    Clock clock() {
        return Clock.tick(Clock.systemUTC(), ChronoUnit.MICROS.getDuration());
    }
}
