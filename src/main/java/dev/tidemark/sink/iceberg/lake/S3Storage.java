package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.source.ConnectionSettings;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.io.SupportsPrefixOperations;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Reaches the S3 server of a connection. */
final class S3Storage {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

    private S3Storage() {}

    static SupportsPrefixOperations open(ConnectionSettings settings) {
        return new BucketFileIO(() -> client(settings));
    }

    /** What a reader needs beside its own credentials. */
    static Map<String, String> readerProperties(ConnectionSettings settings) {
        Map<String, String> properties = new TreeMap<>();
        if (settings.endpoint() != null) {
            properties.put("s3.endpoint", settings.endpoint());
            properties.put("s3.path-style-access", "true");
        }
        region(settings).ifPresent(region -> properties.putAll(Map.of("client.region", region, "s3.region", region)));
        return properties;
    }

    /** Servers other than Amazon's mostly ignore the region, but a signature needs one. */
    private static Optional<String> region(ConnectionSettings settings) {
        return Optional.ofNullable(settings.region())
                .or(() -> Optional.ofNullable(settings.endpoint())
                        .map(any -> System.getenv().getOrDefault("AWS_REGION", Region.US_EAST_1.id())));
    }

    private static S3Client client(ConnectionSettings settings) {
        S3ClientBuilder client = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(CONNECT_TIMEOUT)
                        .socketTimeout(READ_TIMEOUT));
        region(settings).map(Region::of).ifPresent(client::region);
        if (settings.endpoint() != null) {
            // Many other servers know neither a bucket as a host name nor Amazon's newer checksums.
            client.endpointOverride(URI.create(settings.endpoint()))
                    .forcePathStyle(true)
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                    .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        }
        if (settings.username() != null && settings.password() != null) {
            client.credentialsProvider(StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(settings.username(), settings.password())));
        }
        return client.build();
    }
}
