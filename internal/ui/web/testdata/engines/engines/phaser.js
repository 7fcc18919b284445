import Phaser from 'phaser';

export const load = (picture, sound) => new Promise((resolve) => new Phaser.Game({
  type: Phaser.CANVAS, width: 8, height: 8, banner: false,
  scene: {
    preload() {
      this.load.image('tile', picture);
      this.load.audio('beep', sound);
    },
    create() {
      resolve([this.add.image(0, 0, 'tile').width, this.sound.add('beep').duration]);
      this.game.destroy(true);
    },
  },
}));
