FROM eclipse-temurin:17-jdk-noble AS build
WORKDIR /build
COPY mvnw pom.xml ./
COPY .mvn .mvn
COPY config config
COPY docs docs
COPY src src
RUN --mount=type=cache,target=/root/.m2 sh mvnw -B -Dquick -Dmaven.test.skip package
RUN java -Djarmode=tools -jar target/tidemark-[0-9]*[0-9].jar extract --layers --application-filename tidemark.jar --destination layers

FROM eclipse-temurin:17-jre-noble AS service
RUN groupadd --gid 10001 tidemark && useradd --uid 10001 --gid 10001 --create-home --home-dir /var/lib/tidemark tidemark
# The libraries change least, so a new release mostly ships the layers behind them.
COPY --from=build /build/layers/dependencies/ /opt/tidemark/
COPY --from=build /build/layers/application/ /opt/tidemark/
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# Only the built-in PostgreSQL writes here.
WORKDIR /var/lib/tidemark

# One start on the built-in PostgreSQL, of which only the archive of its classes is kept. Later starts map them from that.
FROM service AS rehearsal
RUN java -XX:ArchiveClassesAtExit=/tmp/classes.jsa -Xlog:cds=error -Dspring.context.exit=onRefresh -jar /opt/tidemark/tidemark.jar

FROM service
COPY --from=rehearsal /tmp/classes.jsa /opt/tidemark/
# By default glibc keeps freed memory in eight arenas for each of the node's cores.
ENV MALLOC_ARENA_MAX=2
EXPOSE 8080
# The rest of the container's memory is for threads, classes and compression buffers.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "-XX:SharedArchiveFile=/opt/tidemark/classes.jsa", "-jar", "/opt/tidemark/tidemark.jar"]
