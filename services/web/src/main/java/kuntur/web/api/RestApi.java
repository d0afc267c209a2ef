package kuntur.web.api;

import static kuntur.web.api.ApiParameter.AFTER;
import static kuntur.web.api.ApiParameter.ATTRIBUTES;
import static kuntur.web.api.ApiParameter.BYTES;
import static kuntur.web.api.ApiParameter.CONSTRAINT;
import static kuntur.web.api.ApiParameter.EVALUATE;
import static kuntur.web.api.ApiParameter.FILE;
import static kuntur.web.api.ApiParameter.LIMIT;
import static kuntur.web.api.ApiParameter.MINUTES;
import static kuntur.web.api.ApiParameter.OFFSET;
import static kuntur.web.api.ApiParameter.SEARCH;
import static kuntur.web.api.ApiParameter.STATE;
import static kuntur.web.api.Endpoint.ofGet;
import static kuntur.web.api.Endpoint.ofMutation;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import kuntur.classad.ClassAd;
import kuntur.pool.JobAction;
import kuntur.web.monitoring.PoolSnapshotCache;

/** The table of REST endpoints. */
public final class RestApi {
  public static final String BASE_PATH = "/api/v1";
  private static final List<JobAction> ACTIONS =
      List.of(
          JobAction.HOLD,
          JobAction.RELEASE,
          JobAction.REMOVE,
          JobAction.VACATE,
          JobAction.SUSPEND,
          JobAction.CONTINUE);

  private RestApi() {}

  public static List<Endpoint> createEndpoints(
      PoolSnapshotCache snapshotCache, SubmitHandler submitHandler) {
    List<Endpoint> endpoints = new ArrayList<>();
    endpoints.add(
        ofGet(
            "/overview",
            "The pool's cores, jobs and submitters, and their trend",
            PoolOverview.class,
            request -> PoolOverview.of(request, snapshotCache),
            MINUTES));
    endpoints.addAll(createJobQueryEndpoints());
    endpoints.addAll(createJobMutationEndpoints(submitHandler));
    endpoints.addAll(createMachineEndpoints(new MachineHandler(snapshotCache)));
    endpoints.add(
        ofGet(
            "/workflows",
            "Workflows in the queue, and the latest to have left it",
            WorkflowList.class,
            WorkflowList::listWorkflows,
            LIMIT,
            AFTER));
    endpoints.add(
        ofGet(
                "/workflows/{id}",
                "The graph of a DAGMan's job, with its nodes' states",
                WorkflowGraph.class,
                WorkflowGraph::of)
            .withFullAccessRequired());
    endpoints.add(
        ofGet(
                "/events",
                "Changes of jobs' states, as server-sent events. Resumes from after or Last-Event-ID",
                JsonSerialization.ResponseAlreadySent.class,
                JobEventStreamHandler::streamEvents,
                AFTER)
            .withMediaType(JobEventStreamHandler.MEDIA_TYPE));
    endpoints.add(
        ofGet(
            "/openapi.json",
            "This document",
            Object.class,
            _ -> new OpenApi().generateDocument(endpoints)));
    return endpoints;
  }

  private static List<Endpoint> createJobQueryEndpoints() {
    return List.of(
        ofGet(
            "/batches",
            "Batches with their progress, newest first",
            BatchPage.class,
            BatchPage::listBatches,
            LIMIT,
            AFTER),
        ofGet(
            "/jobs",
            "Jobs in the queue, by id",
            JobQueryHandler.JobPage.class,
            JobQueryHandler::listQueueJobs,
            CONSTRAINT,
            ATTRIBUTES,
            EVALUATE,
            LIMIT,
            AFTER),
        ofGet(
            "/history",
            "Jobs that have left the queue, newest first",
            JobQueryHandler.JobPage.class,
            JobQueryHandler::listHistoryJobs,
            CONSTRAINT,
            ATTRIBUTES,
            EVALUATE,
            LIMIT,
            AFTER),
        ofGet(
            "/jobs/{id}",
            "A job's ad, from the queue or else the history",
            ClassAd.class,
            request -> request.toResponseAd(JobQueryHandler.findJob(request)),
            ATTRIBUTES,
            EVALUATE),
        ofGet(
            "/selection",
            "The ids of all jobs in the queue that match, by state, for the jobs field of a change",
            Selection.class,
            Selection::select,
            CONSTRAINT),
        ofGet(
            "/jobs/{id}/attempts",
            "A job's attempts, oldest first",
            JobAttemptList.class,
            JobAttemptList::of),
        ofGet(
            "/jobs/{id}/why",
            "The reason for a job's state, with its match analysis",
            JobQueryHandler.JobAnalysisResponse.class,
            JobQueryHandler::analyzeJob),
        ofGet(
                "/jobs/{id}/output",
                "A chunk of a job's output. The header Kuntur-Offset gives its offset, Kuntur-Attempt the attempt that wrote it, and Kuntur-Note, percent-encoded, the reason if the file is not shown",
                JsonSerialization.ResponseAlreadySent.class,
                JobOutputHandler::serveOutput,
                FILE,
                OFFSET,
                BYTES)
            .withMediaType(JobOutputHandler.MEDIA_TYPE)
            .withFullAccessRequired());
  }

  private static List<Endpoint> createJobMutationEndpoints(SubmitHandler submitHandler) {
    List<Endpoint> endpoints =
        new ArrayList<>(
            List.of(
                ofMutation(
                    "POST",
                    "/jobs",
                    "Submits a description, as condor_submit does",
                    SubmitHandler.Description.class,
                    SubmitHandler.Submitted.class,
                    submitHandler::submitJobs),
                ofMutation(
                    "PATCH",
                    "/jobs",
                    "Sets attributes, to ClassAd expressions, in the listed jobs or those of a constraint",
                    JobMutationHandler.Edit.class,
                    JobMutationHandler.Edited.class,
                    JobMutationHandler::editJobs),
                ofMutation(
                    "PATCH",
                    "/jobs/{id}",
                    "Sets attributes, to ClassAd expressions, in a job or a cluster",
                    JobMutationHandler.Edit.class,
                    JobMutationHandler.Edited.class,
                    JobMutationHandler::editJobs)));
    for (JobAction action : ACTIONS) {
      String verb = action.name().toLowerCase(Locale.ROOT);
      Endpoint.BodyHandler<JobMutationHandler.JobActionRequest, JobMutationHandler.Outcomes>
          actionHandler = (request, body) -> JobMutationHandler.applyAction(request, action, body);
      endpoints.add(
          ofMutation(
              "POST",
              "/jobs/" + verb,
              "Applies " + verb + " to the listed jobs or those of a constraint",
              JobMutationHandler.JobActionRequest.class,
              JobMutationHandler.Outcomes.class,
              actionHandler));
      endpoints.add(
          ofMutation(
              "POST",
              "/jobs/{id}/" + verb,
              "Applies " + verb + " to a job or a cluster",
              JobMutationHandler.JobActionRequest.class,
              JobMutationHandler.Outcomes.class,
              actionHandler));
    }
    return endpoints;
  }

  private static List<Endpoint> createMachineEndpoints(MachineHandler machineHandler) {
    return List.of(
        ofGet(
            "/slots",
            "Slots' ads, machine by machine",
            SlotPage.class,
            SlotPage::listSlots,
            CONSTRAINT,
            ATTRIBUTES,
            EVALUATE,
            LIMIT,
            AFTER),
        ofGet(
            "/machines",
            "Machines by name, with their slots' states",
            MachineHandler.MachinePage.class,
            machineHandler::listMachines,
            SEARCH,
            STATE,
            LIMIT,
            AFTER),
        ofGet(
            "/machines/{name}",
            "A machine and its reliability record",
            MachineHandler.MachineDetail.class,
            machineHandler::getMachineDetail),
        ofGet(
            "/slots/{name}/policy",
            "A slot's policy, with its current values",
            SlotPolicyResponse.class,
            SlotPolicyResponse::of),
        ofMutation(
            "POST",
            "/machines/{name}/drain",
            "Drains a machine; haste is graceful, quick or fast",
            MachineHandler.Drain.class,
            MachineHandler.Draining.class,
            MachineHandler::drainMachine),
        ofMutation(
            "DELETE",
            "/machines/{name}/drain",
            "Cancels a drain",
            MachineHandler.EmptyBody.class,
            MachineHandler.Draining.class,
            (request, _) -> MachineHandler.cancelDrain(request)));
  }
}
