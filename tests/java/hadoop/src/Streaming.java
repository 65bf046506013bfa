import java.io.File;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.streaming.HadoopStreaming;
import org.apache.hadoop.util.ShutdownHookManager;

/** HadoopStreaming with a temporary folder of its own, so that jobs can run side by side. */
public final class Streaming {
  public static void main(String[] args) throws Exception {
    File tmp = Files.createTempDirectory("streaming").toFile();
    // Priority 0 runs after Hadoop's own hooks.
    ShutdownHookManager.get().addShutdownHook(() -> FileUtil.fullyDelete(tmp), 0);
    // A system property wins wherever a setting says ${hadoop.tmp.dir}.
    System.setProperty("hadoop.tmp.dir", tmp.getPath());
    HadoopStreaming.main(args);
  }
}
