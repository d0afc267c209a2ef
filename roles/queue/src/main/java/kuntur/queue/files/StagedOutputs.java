package kuntur.queue.files;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.os.OsException;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.StagedFile;

/**
 * The outputs of an attempt that are ready to be published, and why others did not arrive.
 *
 * @param isOutputAbsent whether a declared output is not in the sandbox, which a retry cannot fix
 * @param digests for a parallel job, the digest of each file that is not empty
 */
public record StagedOutputs(
    List<StagedFile> files,
    Optional<HoldOrEvictReason> failure,
    boolean isOutputAbsent,
    Map<StagedFile, String> digests) {
  public static final StagedOutputs EMPTY =
      new StagedOutputs(List.of(), Optional.empty(), false, Map.of());

  public static StagedOutputs ofFailure(Optional<HoldOrEvictReason> failure) {
    return new StagedOutputs(List.of(), failure, false, Map.of());
  }

  /** Returns the hold cause for an output that could not be written. */
  public static HoldOrEvictReason createWriteFailureReason(String path, IOException failure) {
    OsException osException = OsException.of(path, failure);
    return new HoldOrEvictReason(
        HoldOrEvictReason.TRANSFER_OUTPUT_ERROR,
        osException.getErrno(),
        "Transfer output files failure at access point: cannot write " + osException.getMessage());
  }

  /**
   * Combines the outputs of two nodes, and keeps the first failure. Nodes may send a file to one
   * destination only if it has the same content or is empty. Empty files are published first.
   */
  public StagedOutputs mergeWith(StagedOutputs other) {
    Map<StagedFile, String> allDigests = new LinkedHashMap<>(digests);
    allDigests.putAll(other.digests);
    return new StagedOutputs(
        Stream.concat(files.stream(), other.files.stream())
            .sorted(Comparator.comparing(allDigests::containsKey))
            .toList(),
        failure.or(other::failure).or(() -> findConflict(allDigests)),
        isOutputAbsent || other.isOutputAbsent,
        allDigests);
  }

  private static Optional<HoldOrEvictReason> findConflict(Map<StagedFile, String> digests) {
    Map<String, String> digestsByDestination = new HashMap<>();
    for (Map.Entry<StagedFile, String> file : digests.entrySet()) {
      String destination = file.getKey().destination();
      if (!digestsByDestination
          .computeIfAbsent(destination, _ -> file.getValue())
          .equals(file.getValue())) {
        String cause =
            "several nodes have different content for this file. Put $(Node) in its name";
        return Optional.of(
            createWriteFailureReason(
                destination, new OsException(destination, OsException.EEXIST, cause)));
      }
    }
    return Optional.empty();
  }
}
