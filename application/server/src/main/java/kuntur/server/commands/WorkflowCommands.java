package kuntur.server.commands;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.HaltFile;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import kuntur.queue.JobService;
import kuntur.queue.outbox.UserFiles;
import kuntur.server.listener.CommandRegistry;

/**
 * Halts and resumes workflows for HTCondor's tools. They expect DAGMan to have a command port, so
 * the queue returns its own address and forwards their commands through the halt file.
 */
public record WorkflowCommands(JobService jobs, UserFiles files) {
  private static final int GET_DAGMAN_ADDRESS = 550;
  private static final int DAGMAN_COMMAND = 61500;
  private static final int HALT = 1;
  private static final int RESUME = 2;

  private static final ClassAd SUCCESS_AD =
      ClassAd.EMPTY.with(ProtocolAttributes.RESULT, true).with(ProtocolAttributes.TRUSTED, true);

  public void register(CommandRegistry registry) {
    registry.registerCommand(
        ServiceType.SCHEDD, GET_DAGMAN_ADDRESS, AccessLevel.WRITE, this::handleGetAddress);
    registry.registerCommand(
        ServiceType.SCHEDD, DAGMAN_COMMAND, AccessLevel.WRITE, this::handleDagmanCommand);
  }

  private void handleGetAddress(CedarStream stream, CallerIdentity caller) throws IOException {
    String id = Long.toString(stream.receiveAd().getLong(JobAttributes.CLUSTER_ID, 0));
    // Errors are deferred to the command, because the Python bindings fail on one here before they
    // can show its reason.
    stream
        .putAd(
            SUCCESS_AD
                .with(ProtocolAttributes.ADDRESS, jobs.getSettings().address())
                .with(ProtocolAttributes.SECRET, id))
        .endMessage();
  }

  private void handleDagmanCommand(CedarStream stream, CallerIdentity caller) throws IOException {
    String error = executeCommand(stream.receiveAd(), caller);
    stream
        .putAd(
            error.isEmpty()
                ? SUCCESS_AD
                : SUCCESS_AD
                    .with(ProtocolAttributes.RESULT, false)
                    .with(ProtocolAttributes.ERROR_STRING, error))
        .endMessage();
  }

  /** Returns an error message, or the empty string on success. */
  private String executeCommand(ClassAd request, CallerIdentity caller) {
    String id = request.getString(ProtocolAttributes.SECRET, "");
    List<ClassAd> found = new ArrayList<>();
    JobId.parse(id)
        .ifPresent(job -> jobs.queryJobs(caller, Selector.of(List.of(job)), ad -> !found.add(ad)));
    long command = request.getLong(ProtocolAttributes.DAG_COMMAND, 0);
    if (found.isEmpty()
        || !found.getFirst().has(DagAttributes.DAG_HALT_FILE)
        || !caller.canModify(found.getFirst())) {
      return "job " + id + " is not a workflow of yours that Kuntur's DAGMan has started";
    } else if (command != HALT && command != RESUME) {
      return "a workflow can only be halted and resumed";
    }
    ClassAd dagman = found.getFirst();
    HaltFile.HaltState haltRequest =
        command == RESUME
            ? HaltFile.HaltState.RUNNING
            : request.getBoolean(ProtocolAttributes.IS_PAUSE, false)
                ? HaltFile.HaltState.PAUSED
                : HaltFile.HaltState.HALTED;
    return CompletableFuture.supplyAsync(
            () -> {
              try {
                HaltFile.writeState(dagman, haltRequest);
                return "";
              } catch (IOException | InvalidPathException e) {
                return "cannot change the halt file: " + e.getMessage();
              }
            },
            files.getOwnerExecutor(dagman.getString(JobAttributes.OWNER, "")))
        .join();
  }
}
