package kuntur.pilots.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import kuntur.pilots.PilotBackend;
import kuntur.pilots.PilotName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PilotPodMapperTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                                                 | WAITING | pending
          {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}       | WAITING | Unschedulable
          {containerStatuses: [{name: p, state: {waiting: {reason: ContainerCreating}}}]}    | WAITING | ContainerCreating
          {containerStatuses: [{name: p, state: {waiting: {reason: ImagePullBackOff}}}]}     | ENDED   | ImagePullBackOff
          {phase: Running, containerStatuses: [{name: side, state: {terminated: {}}}]}       | RUNNING | ''
          {phase: Running, containerStatuses: [{name: p, state: {terminated: {reason: X}}}]} | ENDED   | X
          {phase: Failed, reason: Evicted, message: no disk}                                 | ENDED   | Evicted: no disk
          """)
  void mapsPodStatusToPilotStatus(
      String status, PilotBackend.PilotState expectedState, String expectedDetail) {
    Pod pod =
        PilotPodMapper.parsePod(
            "apiVersion: v1\nkind: Pod\nmetadata: {name: kuntur-pool-a-1a2b3c4d}\nspec: {containers: [{name: p}]}\nstatus: "
                + status);
    assertThat(new PilotPodMapper(new Pod(), "image", "pool").toPilotStatus(pod))
        .contains(
            new PilotBackend.BackendPilotStatus(
                new PilotName("a", "1a2b3c4d"), expectedState, expectedDetail));
    assertThat(new PilotPodMapper(new Pod(), "image", "other").toPilotStatus(pod)).isEmpty();
  }
}
