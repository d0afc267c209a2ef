package kuntur.server.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.RefusalCodec;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.os.OsException;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.NewCluster;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.queue.JobAttributeEditor;
import kuntur.queue.JobService;

/**
 * One session of HTCondor's queue management (qmgmt) protocol. New jobs and edits take effect at a
 * commit.
 */
final class QmgmtSession {
  private static final int MAX_EDITS = 1_000_000;
  private static final int MAX_ITEM_BYTES = 256 << 20;
  private static final ClassAd CAPABILITIES =
      ClassAd.builder()
          .set(ProtocolAttributes.LATE_MATERIALIZE, true)
          .set(ProtocolAttributes.LATE_MATERIALIZE_VERSION, 2)
          .set(ProtocolAttributes.USE_JOBSETS, false)
          .build();

  private final JobService jobs;
  private final CedarStream stream;
  private final CallerIdentity caller;
  private final QmgmtReadHandler readHandler;
  private final List<JobAttributeEditor.Edit> edits = new ArrayList<>();
  private PendingSubmission submission;

  /** The first error that the protocol could not report, which the commit reports. */
  private Optional<Refusal> deferredError = Optional.empty();

  QmgmtSession(JobService jobs, CedarStream stream, CallerIdentity caller) {
    this.jobs = jobs;
    this.stream = stream;
    this.caller = caller;
    submission = new PendingSubmission(jobs);
    readHandler =
        new QmgmtReadHandler(
            jobs,
            stream,
            caller,
            id ->
                submission.hasCluster(id.cluster())
                    ? Optional.of(submission.getChainedAd(id))
                    : Optional.empty(),
            this::applyEdits);
  }

  void serveCalls(boolean mayWrite) throws IOException {
    for (int call = stream.getInt(); call != CommandCodes.CLOSE; call = stream.getInt()) {
      switch (call) {
        case CommandCodes.GET_CAPABILITIES -> {
          stream.discardRestOfMessage();
          stream.putAd(CAPABILITIES).endMessage();
        }
        case CommandCodes.SET_EFFECTIVE_OWNER -> setEffectiveOwner(stream.getString());
        case CommandCodes.BEGIN -> runAndRespond(() -> 0);
        case CommandCodes.ABORT -> runAndRespond(this::resetTransaction);
        case CommandCodes.COMMIT, CommandCodes.COMMIT_WITH_FLAGS -> handleCommit();
        default -> {
          if (!mayWrite || !handleWriteCall(call)) {
            readHandler.handleCall(call);
          }
        }
      }
    }
  }

  /** Handles {@code call} if it is a write call, and returns whether it was. */
  private boolean handleWriteCall(int call) throws IOException {
    switch (call) {
      case CommandCodes.NEW_CLUSTER -> runAndRespond(submission::createCluster);
      case CommandCodes.NEW_PROC -> {
        int cluster = stream.getInt();
        runAndRespond(() -> submission.addJob(cluster, ClassAd.EMPTY));
      }
      case CommandCodes.DESTROY_CLUSTER -> {
        int cluster = stream.getInt();
        runAndAcknowledge(() -> submission.removeCluster(cluster));
      }
      case CommandCodes.CLUSTER_AD -> {
        ClassAd ad = stream.receiveAd();
        submission.updateAd(new JobId(submission.getLastClusterId(), -1), _ -> ad);
      }
      case CommandCodes.JOB_AD -> {
        submission.addJob(
            submission.getLastClusterId(),
            stream.getAdDelta(submission.getOwnAd(new JobId(submission.getLastClusterId(), -1))));
        stream.discardRestOfMessage();
      }
      case CommandCodes.SET_ATTRIBUTE, CommandCodes.SET_ATTRIBUTE_WITH_FLAGS -> {
        JobId job = stream.getJobId();
        String value = stream.getString();
        String name = stream.getString();
        int flags = call == CommandCodes.SET_ATTRIBUTE ? 0 : stream.getByte();
        Runnable operation =
            () -> setAttribute(job, name, Optional.of(parseExpression(name, value)), flags);
        if ((flags & CommandCodes.FLAG_NO_ACK) == 0) {
          runAndAcknowledge(operation);
        } else {
          runWithoutResponse(operation);
        }
      }
      case CommandCodes.SET_BY_CONSTRAINT, CommandCodes.SET_BY_CONSTRAINT_WITH_FLAGS -> {
        String constraint = stream.getString();
        String value = stream.getString();
        String name = stream.getString();
        int flags = call == CommandCodes.SET_BY_CONSTRAINT ? 0 : stream.getByte();
        runAndRespond(() ->
            addEdit(
                Selector.of(parseExpression("the constraint", constraint)),
                name,
                Optional.of(parseExpression(name, value)),
                flags));
      }
      case CommandCodes.DELETE_ATTRIBUTE -> {
        JobId job = stream.getJobId();
        String name = stream.getString();
        runAndAcknowledge(() -> setAttribute(job, name, Optional.empty(), 0));
      }
      case CommandCodes.SEND_ITEMS -> receiveItems();
      case CommandCodes.SET_FACTORY -> {
        int cluster = stream.getInt();
        int materializeLimit = stream.getInt();
        stream.getString();
        String text = stream.getString();
        runAndAcknowledge(
            () -> submission.setDigest(cluster, new SubmitDigest(text, materializeLimit)));
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private Expr parseExpression(String description, String text) {
    try {
      return stream.parseExpr(text);
    } catch (SyntaxException e) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, description + " is not an expression: " + e.getMessage(), e);
    }
  }

  private void setAttribute(JobId job, String name, Optional<Expr> value, int flags) {
    if (submission.hasCluster(job.cluster())) {
      JobAttributeEditor.requireValidName(name);
      submission.updateAd(
          job, ad -> value.map(expr -> ad.with(name, expr)).orElseGet(() -> ad.without(name)));
    } else {
      addEdit(Selector.of(List.of(job)), name, value, flags);
    }
  }

  /** Returns the number of jobs to which the edit applies. */
  private long addEdit(Selector selector, String name, Optional<Expr> value, int flags) {
    if (edits.size() >= MAX_EDITS) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "one transaction may have at most " + MAX_EDITS + " edits");
    }
    if ((flags & CommandCodes.FLAG_DRY_RUN) == 0) {
      edits.add(new JobAttributeEditor.Edit(selector, name, value));
    }
    AtomicLong count = new AtomicLong();
    jobs.queryJobs(
        caller, selector, true, job -> !caller.canModify(job) || count.incrementAndGet() > 0);
    if (count.get() == 0) {
      throw new NoSuchElementException();
    }
    return count.get();
  }

  private ClassAd applyEdits(ClassAd job) {
    ClassAd.Builder edited = job.toBuilder();
    for (JobAttributeEditor.Edit edit : edits) {
      if (edit.jobs().ids().contains(JobId.of(job))) {
        edit.value()
            .ifPresentOrElse(
                value -> edited.set(edit.name(), value), () -> edited.remove(edit.name()));
      }
    }
    return edited.build();
  }

  private void receiveItems() throws IOException {
    int cluster = stream.getInt();
    stream.getInt();
    ByteArrayOutputStream items = new ByteArrayOutputStream();
    while (!stream.isAtEndOfMessage()) {
      items.writeBytes(stream.getAvailableBytes(FrameChannel.MAX_FRAME_BYTES));
      if (items.size() > MAX_ITEM_BYTES) {
        throw new Refusal(
            ErrorCode.INVALID_ARGUMENT,
            "a cluster's items may have at most " + MAX_ITEM_BYTES + " bytes. Split it");
      }
    }
    stream
        .putString(SubmitDigest.ITEMS_FILE_NAME)
        .putLong(items.toString(ISO_8859_1).chars().filter(next -> next == '\n').count());
    runAndAcknowledge(() -> submission.setItems(cluster, items.toByteArray()));
  }

  private void setEffectiveOwner(String owner) throws IOException {
    runAndAcknowledge(() -> {
      if (!owner.isEmpty() && !owner.replaceFirst("@.*", "").equals(caller.user())) {
        throw new Refusal(
            ErrorCode.PERMISSION_DENIED,
            caller.user() + " cannot act as " + owner + "; use a token of theirs");
      }
    });
  }

  private void runAndAcknowledge(Runnable operation) throws IOException {
    runAndRespond(() -> {
      operation.run();
      return 0;
    });
  }

  private void runWithoutResponse(Runnable operation) throws IOException {
    stream.discardRestOfMessage();
    try {
      operation.run();
    } catch (Refusal e) {
      deferredError = deferredError.or(() -> Optional.of(e));
    } catch (NoSuchElementException _) {
      // The job has left the queue since the client read it. If it is another user's, the commit
      // reports that.
    }
  }

  /**
   * The response has no field for an error message, so the message is logged and retained for the
   * commit.
   */
  private void runAndRespond(LongSupplier operation) throws IOException {
    stream.discardRestOfMessage();
    try {
      stream.putLong(operation.getAsLong());
    } catch (NoSuchElementException _) {
      stream.putLong(-1).putLong(OsException.ENOENT);
    } catch (Refusal e) {
      if (stream.getDialect() == WireDialect.KUNTUR) {
        throw e;
      }
      System.getLogger("queue")
          .log(
              System.Logger.Level.INFO,
              "refused "
                  + caller.user()
                  + ": "
                  + String.valueOf(e.getMessage()).replaceAll("\\p{Cntrl}", " "));
      deferredError = deferredError.or(() -> Optional.of(e));
      stream.putLong(-1).putLong(OsException.EINVAL);
    }
    stream.endMessage();
  }

  private long resetTransaction() {
    submission = new PendingSubmission(jobs);
    edits.clear();
    deferredError = Optional.empty();
    return 0;
  }

  /** Completes with the submission's warnings. */
  private CompletableFuture<List<String>> commitChanges(List<NewCluster> clusters) {
    if (edits.isEmpty() && clusters.isEmpty()) {
      return CompletableFuture.completedFuture(List.of());
    }
    return clusters.isEmpty()
        ? jobs.editJobs(caller, List.copyOf(edits)).thenApply(_ -> List.of())
        : jobs.editAndSubmit(caller, List.copyOf(edits), clusters);
  }

  private void handleCommit() throws IOException {
    stream.discardRestOfMessage();
    try {
      if (deferredError.isPresent()) {
        throw deferredError.get();
      }
      List<String> warnings = commitChanges(submission.buildClusters(caller)).join();
      stream
          .putLong(0)
          .putAd(
              ClassAd.EMPTY.with(ProtocolAttributes.WARNING_REASON, String.join("\n", warnings)));
    } catch (Refusal | CompletionException e) {
      if (!((e instanceof Refusal ? e : e.getCause()) instanceof Refusal refusal)) {
        throw e;
      }
      ClassAd error =
          ClassAd.EMPTY.with(ProtocolAttributes.ERROR_REASON, String.valueOf(refusal.getMessage()));
      stream
          .putLong(-1)
          .putLong(OsException.EINVAL)
          .putAd(
              stream.getDialect() == WireDialect.KUNTUR
                  ? RefusalCodec.addCode(error, refusal.code())
                  : error);
    }
    resetTransaction();
    stream.endMessage();
  }
}
