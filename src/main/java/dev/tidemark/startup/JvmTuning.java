package dev.tidemark.startup;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;
import org.springframework.core.io.ClassPathResource;

/**
 * A jar cannot carry options for its JVM, so these are set from within. They only save time and memory: a JVM that
 * refuses them runs the service all the same.
 */
public final class JvmTuning {
    private static final String FREE_HEAP_OPTION = "MaxHeapFreeRatio";
    private static final String FREE_HEAP_PERCENT = "50";

    private interface Tuning {
        void apply() throws IOException, JMException;
    }

    private JvmTuning() {}

    /**
     * Keeps the optimising compiler for the code that handles rows. Frameworks would occupy it during the whole start,
     * and leave it a backlog for which the first load waits.
     */
    public static void beforeStart() {
        inBackground(JvmTuning::addCompilerDirectives);
    }

    /** Gives back what only the start needed. The JVM sizes its first heap by the machine, and would fill all of it. */
    public static void afterStart() {
        inBackground(() -> {
            HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            if (jvm.getVMOption(FREE_HEAP_OPTION).getOrigin() == VMOption.Origin.DEFAULT) {
                jvm.setVMOption(FREE_HEAP_OPTION, FREE_HEAP_PERCENT);
            }
            System.gc();
            command("systemTrimNativeHeap");
        });
    }

    /** Gives the JVM's answer. The command reads only files. */
    static String addCompilerDirectives() throws IOException, JMException {
        Path file = Files.createTempFile("tidemark-compiler", ".json");
        try {
            Files.write(file, new ClassPathResource("compiler-directives.json").getContentAsByteArray());
            return command("compilerDirectivesAdd", '"' + file.toString() + '"');
        } finally {
            Files.delete(file);
        }
    }

    /** Runs one of {@code jcmd}'s commands. */
    private static String command(String name, String... arguments) throws JMException {
        return String.valueOf(ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        name,
                        new Object[] {arguments},
                        new String[] {String[].class.getName()}));
    }

    private static void inBackground(Tuning tuning) {
        Thread thread = new Thread(
                () -> {
                    try {
                        tuning.apply();
                    } catch (IOException | JMException | RuntimeException | LinkageError refused) {
                        // It is not HotSpot, or lacks the command. Logging may not be set up yet.
                    }
                },
                "jvm-tuning");
        thread.setDaemon(true);
        thread.start();
    }
}
