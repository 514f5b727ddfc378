FROM eclipse-temurin:17-jdk-noble AS build
WORKDIR /build
COPY mvnw pom.xml ./
COPY .mvn .mvn
COPY config config
COPY docs docs
COPY src src
RUN --mount=type=cache,target=/root/.m2 sh mvnw -B -Dquick -Dmaven.test.skip package
RUN java -Djarmode=tools -jar target/tidemark-[0-9]*[0-9].jar extract --layers --application-filename tidemark.jar --destination layers

FROM eclipse-temurin:17-jre-noble
RUN groupadd --gid 10001 tidemark && useradd --uid 10001 --gid 10001 --create-home --home-dir /var/lib/tidemark tidemark
# The libraries change least, so a new release mostly ships the last layer.
COPY --from=build /build/layers/dependencies/ /opt/tidemark/
COPY --from=build /build/layers/application/ /opt/tidemark/
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# Only the built-in PostgreSQL writes here.
WORKDIR /var/lib/tidemark
EXPOSE 8080
# The rest of the container's memory is for threads, classes and compression buffers.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "-jar", "/opt/tidemark/tidemark.jar"]
