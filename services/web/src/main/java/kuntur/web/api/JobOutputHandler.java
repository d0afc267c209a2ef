package kuntur.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.cedar.FilesClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.RecordedStream;
import kuntur.pool.filetransfer.StandardStream;

/**
 * Serves a job's output: from its machine while it runs, and afterwards from its files or its ad.
 */
final class JobOutputHandler {
  static final String MEDIA_TYPE = "text/plain";
  private static final Map<String, String> STREAM_NAMES =
      Map.of(
          "",
          FileTransferSpec.STDOUT,
          "stdout",
          FileTransferSpec.STDOUT,
          "stderr",
          FileTransferSpec.STDERR);

  private JobOutputHandler() {}

  static JsonSerialization.ResponseAlreadySent serveOutput(ApiRequest apiRequest)
      throws IOException {
    String file = apiRequest.getString(ApiParameter.FILE);
    if (file.contains("\0")
        || !FileTransferSpec.isConfined(STREAM_NAMES.getOrDefault(file, file))) {
      throw ApiException.badRequest(
          file + " is outside the job's directory; give a name within it");
    }
    FileChunk.Request chunkRequest =
        new FileChunk.Request(
            STREAM_NAMES.getOrDefault(file, file),
            apiRequest.getLong(ApiParameter.OFFSET, 0, -1, Long.MAX_VALUE),
            (int)
                apiRequest.getLong(
                    ApiParameter.BYTES, FileChunk.MAX_BYTES, 1, FileChunk.MAX_BYTES));
    Optional<FilesClient.AttemptFileChunk> live =
        new FilesClient(apiRequest.pool())
            .peekFile(JobId.of(JobQueryHandler.findJob(apiRequest)), chunkRequest);
    FilesClient.AttemptFileChunk peekResult =
        live.isPresent() ? live.get() : readFinishedOutput(apiRequest, chunkRequest);
    apiRequest
        .http()
        .header("Kuntur-Attempt", peekResult.attempt())
        .header("Kuntur-Offset", Long.toString(peekResult.chunk().offset()));
    apiRequest
        .http()
        .contentType(MEDIA_TYPE + "; charset=utf-8")
        .result(peekResult.chunk().bytes());
    return JsonSerialization.ResponseAlreadySent.ALREADY;
  }

  private static FilesClient.AttemptFileChunk readFinishedOutput(
      ApiRequest apiRequest, FileChunk.Request chunkRequest) throws IOException {
    ClassAd job = JobQueryHandler.findJob(apiRequest);
    // The queue shows a stream's tail and digest only to those who may read the stream.
    boolean hasPrivateAttributes =
        Stream.of(StandardStream.values())
            .anyMatch(stream -> job.has(stream.tailAttribute) || job.has(stream.digestAttribute));
    if (!apiRequest.caller().canModify(job) && !hasPrivateAttributes) {
      throw new ApiException(
          HttpStatus.FORBIDDEN,
          "only its owner or an administrator may read the files of job " + JobId.of(job));
    }
    String attempt = job.getString(JobAttributes.KUNTUR_ATTEMPT, "");
    Optional<StandardStream> stream = StandardStream.fromTransferName(chunkRequest.name());
    if (stream.isEmpty()) {
      return new FilesClient.AttemptFileChunk(
          attempt,
          UserFileAccess.runAsUser(
              apiRequest.caller(), () -> readDeliveredFile(job, chunkRequest)));
    }
    RecordedStream.Chunk chunk =
        UserFileAccess.runAsUser(
            apiRequest.caller(), () -> new RecordedStream(job, stream.get()).read(chunkRequest));
    if (!chunk.note().isEmpty()) {
      apiRequest
          .http()
          .header("Kuntur-Note", URLEncoder.encode(chunk.note(), UTF_8).replace("+", "%20"));
    }
    // Offsets in the tail are not those of the stream, so the tail is reported as another attempt.
    return new FilesClient.AttemptFileChunk(
        chunk.isTail() ? attempt + " (its end)" : attempt, chunk.excerpt());
  }

  private static FileChunk readDeliveredFile(ClassAd job, FileChunk.Request chunkRequest)
      throws IOException {
    Optional<Path> file = new FileTransferSpec(job).findDeliveredFile(chunkRequest.name());
    if (file.isEmpty()) {
      throw ApiException.notFound(
          "job %s has not delivered a file %s to this machine"
              .formatted(JobId.of(job), chunkRequest.name()));
    }
    return FileChunk.of(file.get(), chunkRequest);
  }
}
