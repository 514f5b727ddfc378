package dev.tidemark.startup;

import dev.tidemark.engine.run.Run;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.ValidationMode;
import java.util.concurrent.CompletableFuture;
import org.hibernate.cfg.JdbcSettings;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Has a second core load Hibernate's 5,000 classes while Spring reads its configuration, by starting it once without a
 * database. The real start has to wait for the migrations, and is then quick.
 */
public final class HibernateRehearsal implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (Runtime.getRuntime().availableProcessors() == 1) {
            return;
        }
        CompletableFuture<Void> rehearsal = CompletableFuture.runAsync(
                        HibernateRehearsal::rehearse, new SimpleAsyncTaskExecutor("rehearsal-"))
                // The real start reports whatever is wrong.
                .exceptionally(failure -> null);
        context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
            /** Two threads that initialise the same classes in different orders can deadlock. */
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof AbstractEntityManagerFactoryBean) {
                    rehearsal.join();
                }
                return bean;
            }
        });
    }

    static void rehearse() {
        try (EntityManagerFactory factory = new HibernatePersistenceConfiguration("rehearsal")
                        .validationMode(ValidationMode.NONE)
                        .managedClass(Run.class)
                        .property(JdbcSettings.JAKARTA_NON_JTA_DATASOURCE, new SimpleDriverDataSource())
                        .property(JdbcSettings.JAKARTA_HBM2DDL_DB_NAME, "PostgreSQL")
                        .property(JdbcSettings.ALLOW_METADATA_ON_BOOT, false)
                        .createEntityManagerFactory();
                EntityManager entities = factory.createEntityManager()) {
            entities.createQuery("from Run where id = :id and status in (RUNNING) order by number limit 1", Run.class);
        }
    }
}
