package kuntur.queue.files;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.filetransfer.FileTransferSpec;

/**
 * Converts between a job's submitted ad and its spooled ad, which names the files in the spool and
 * stores each original value as {@code SUBMIT_Name}.
 */
final class SpooledAd {
  private static final String SUBMIT_PREFIX = "SUBMIT_";

  private SpooledAd() {}

  /**
   * Returns whether the job runs in its {@code Iwd} on every machine, without file transfer, so
   * that its inputs must be in that directory.
   */
  static boolean runsInPlace(ClassAd job) {
    return !new FileTransferSpec(job)
        .usesFileTransfer(
            ClassAd.EMPTY.with(CommonAttributes.FILE_SYSTEM_DOMAIN, "no such domain"));
  }

  static ClassAd toSpooledAd(ClassAd job, Path inputs, Path outputs) {
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    Map<String, String> rewrittenAttributes = new LinkedHashMap<>();
    rewrittenAttributes.put("Iwd", outputs.toString());
    if (transferSpec.transfersExecutable()
        && !FileTransferSpec.isUrl(transferSpec.getExecutable())) {
      rewrittenAttributes.put(
          "Cmd", inputs + "/" + FileTransferSpec.getBaseName(transferSpec.getExecutable()));
    }
    if (transferSpec.transfersStream(FileTransferSpec.STDIN)
        && !FileTransferSpec.isUrl(job.getString(JobAttributes.IN, ""))) {
      rewrittenAttributes.put(
          "In", FileTransferSpec.getBaseName(job.getString(JobAttributes.IN, "")));
    }
    if (isReturnedToQueue(transferSpec, FileTransferSpec.STDOUT)) {
      rewrittenAttributes.put("Out", FileTransferSpec.STDOUT);
    }
    if (isReturnedToQueue(transferSpec, FileTransferSpec.STDERR)) {
      rewrittenAttributes.put(
          "Err", transferSpec.mergesStreams() ? FileTransferSpec.STDOUT : FileTransferSpec.STDERR);
    }
    if (job.has(JobAttributes.TRANSFER_OUTPUT_REMAPS)) {
      rewrittenAttributes.put(
          JobAttributes.TRANSFER_OUTPUT_REMAPS,
          transferSpec.getRemaps().entrySet().stream()
              .filter(remap -> FileTransferSpec.isUrl(remap.getValue()))
              .map(remap -> escapeRemap(remap.getKey()) + "=" + escapeRemap(remap.getValue()))
              .collect(Collectors.joining(";")));
    }
    if (job.has(JobAttributes.OUTPUT_DESTINATION)
        && !FileTransferSpec.isUrl(job.getString(JobAttributes.OUTPUT_DESTINATION, ""))) {
      rewrittenAttributes.put(JobAttributes.OUTPUT_DESTINATION, "");
    }
    ClassAd.Builder spooled = job.toBuilder();
    rewrittenAttributes.forEach((name, value) ->
        spooled.set(SUBMIT_PREFIX + name, job.getString(name, "")).set(name, value));
    return spooled.build();
  }

  /** Returns the ad with the paths that the job was submitted with. */
  static ClassAd toSubmittedAd(ClassAd job) {
    ClassAd.Builder submitted = job.toBuilder();
    job.forEach((name, value) -> {
      if (name.startsWith(SUBMIT_PREFIX)) {
        submitted.set(name.substring(SUBMIT_PREFIX.length()), value);
      }
    });
    return submitted.build();
  }

  static ClassAd withStreamsRemapped(ClassAd job) {
    ClassAd submitted = toSubmittedAd(job);
    FileTransferSpec transferSpec = new FileTransferSpec(submitted);
    StringJoiner remaps = new StringJoiner(";");
    for (String stream : List.of(FileTransferSpec.STDOUT, FileTransferSpec.STDERR)) {
      if (isReturnedToQueue(transferSpec, stream)
          && !transferSpec.getRemaps().containsKey(stream)) {
        remaps.add(stream + "=" + escapeRemap(transferSpec.getDestination(stream)));
      }
    }
    return job.with(
        SUBMIT_PREFIX + JobAttributes.TRANSFER_OUTPUT_REMAPS,
        remaps.add(submitted.getString(JobAttributes.TRANSFER_OUTPUT_REMAPS, "")).toString());
  }

  private static boolean isReturnedToQueue(FileTransferSpec transferSpec, String stream) {
    return transferSpec.transfersStream(stream)
        && !FileTransferSpec.isUrl(transferSpec.getDestination(stream));
  }

  private static String escapeRemap(String text) {
    return text.replaceAll("[\\\\;=]", "\\\\$0");
  }
}
