import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;

/** Prints each deprecated name of a job's setting, a space, and the name that replaced it. */
public final class OldNames {
  /** The client jars rename packages, and with them one setting that looks like a package. */
  private static final String SHADED = "org.apache.hadoop.shaded.";

  public static void main(String[] args) throws Exception {
    // Loading it adds MapReduce's names to the table, which Configuration keeps private.
    new JobConf(false);
    Object context = ((AtomicReference<?>) field(Configuration.class, null, "deprecationContext")).get();
    Method getter = context.getClass().getDeclaredMethod("getDeprecatedKeyMap");
    getter.setAccessible(true);
    Map<String, String> names = new TreeMap<>();
    for (var entry : ((Map<?, ?>) getter.invoke(context)).entrySet()) {
      String[] current = (String[]) field(entry.getValue().getClass(), entry.getValue(), "newKeys");
      names.put(entry.getKey().toString().replace(SHADED, ""), String.join(" ", current));
    }
    names.forEach((old, current) -> System.out.println(old + " " + current));
  }

  private static Object field(Class<?> owner, Object instance, String name) throws Exception {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(instance);
  }
}
