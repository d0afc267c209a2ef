package kuntur.integration;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each module may depend only on modules in lower layers. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("cli"),
          List.of("server", "simulator"),
          List.of("web", "pilots"),
          List.of("manager", "queue", "execute", "rpc", "dag"),
          List.of("match", "submit", "cedar"),
          List.of("jdbc"),
          List.of("pool"),
          List.of("os", "config"),
          List.of("classad", "proto"));

  private static final JavaClasses CLASSES = new ClassFileImporter().importPackages("kuntur");

  @Test
  void packagesHaveNoDependencyCycles() {
    slices().matching("kuntur.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void modulesDependOnlyOnLowerLayers() {
    List<String> higherModules = new ArrayList<>();
    for (List<String> layer : LAYERS) {
      higherModules.addAll(layer);
      for (String module : layer) {
        String[] forbidden =
            higherModules.stream()
                .filter(other -> !other.equals(module))
                .map(other -> "kuntur." + other + "..")
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage("kuntur." + module + "..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(forbidden)
            .check(CLASSES);
      }
    }
  }

  @Test
  void onlyTheKubernetesBackendDependsOnFabric8() {
    noClasses()
        .that()
        .resideOutsideOfPackage("kuntur.pilots.kubernetes")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fabric8..")
        .check(CLASSES);
  }

  @Test
  void domainLogicUsesNeitherTheSystemClockNorFiles() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "kuntur.match..",
            "kuntur.dag.engine..",
            "kuntur.execute.slot..",
            "kuntur.execute.attempt..",
            "kuntur.queue.policy..",
            "kuntur.queue.dispatch..",
            "kuntur.queue.jobs..")
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class)
        .check(CLASSES);
  }
}
