import java.awt.BorderLayout;
import java.awt.GridLayout;
import java.util.stream.IntStream;
import javax.swing.*;

/** A Swing form that reports what is done to it. */
public class SwingForm {
    static void report(String... event) {
        System.out.println("EVENT [\"" + String.join("\", \"", event) + "\"] END");
    }

    static <T extends JComponent> T labelled(JPanel form, String text, T field) {
        JLabel label = new JLabel(text);
        label.setLabelFor(field);
        form.add(label);
        form.add(field);
        return field;
    }

    static void build() {
        JFrame window = new JFrame("Swing form");
        JPanel form = new JPanel(new GridLayout(0, 2));
        JTextField name = labelled(form, "Name", new JTextField("old"));
        JPasswordField password = labelled(form, "Password", new JPasswordField());
        JComboBox<String> size = labelled(form, "Size", new JComboBox<>(new String[] {"Small", "Medium", "Large"}));
        JSlider volume = labelled(form, "Volume", new JSlider(0, 100, 0));
        JCheckBox agree = new JCheckBox("Agree");
        JButton save = new JButton("Save");
        form.add(agree);
        form.add(save);
        JList<String> rows = new JList<>(IntStream.range(0, 200).mapToObj(n -> "Row " + n).toArray(String[]::new));
        save.addActionListener(event -> report(
            "saved", name.getText(), new String(password.getPassword()), "" + size.getSelectedItem(),
            "" + volume.getValue(), "" + agree.isSelected(), "" + rows.getSelectedValue()));

        JMenu file = new JMenu("File"), recent = new JMenu("Recent");
        recent.add("notes.txt").addActionListener(event -> report("menu", "notes.txt"));
        file.add(recent);
        window.setJMenuBar(new JMenuBar());
        window.getJMenuBar().add(file);
        window.add(form, BorderLayout.NORTH);
        window.add(new JScrollPane(rows));
        window.setSize(500, 500);
        window.setVisible(true);
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(SwingForm::build);
    }
}
