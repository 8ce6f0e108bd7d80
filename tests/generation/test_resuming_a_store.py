from generation.commands import generate_arguments

from robomem.cli.main import main


def test_a_store_is_not_added_to_by_another_grasp_estimator(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "grasp_model.txt").write_text("1")
    (tmp_path / "my_grasps.py").write_text(
        "from robomem.skills.antipodal import antipodal_grasps\n"
        "def make():\n"
        "    with open('grasp_model.txt'):\n"
        "        return antipodal_grasps\n"
    )
    arguments = generate_arguments("store", "--grasps", "my_grasps:make", "--episodes")
    assert main([*arguments, "1"]) == 0
    (tmp_path / "grasp_model.txt").write_text("2")
    assert main([*arguments, "2"]) == 2
    assert "the file grasp_model.txt has changed" in capsys.readouterr().err
